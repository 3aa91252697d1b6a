"""One file or folder for each command. Only a job holds live things together."""
