from corpusmith.cli import main

main()
