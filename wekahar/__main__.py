from wekahar.cli import main

main()
