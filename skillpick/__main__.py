from skillpick.cli import main

main()
