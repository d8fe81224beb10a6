from symlm.cli import main

main()
