from scripts.train.command import main

main()
