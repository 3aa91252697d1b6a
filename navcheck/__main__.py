from navcheck.cli import main

main()
