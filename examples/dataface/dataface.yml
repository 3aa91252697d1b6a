# Marks the root of the Dataface project. Its boards are under faces/.
