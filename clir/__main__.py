from clir.cli.main import main

main()
