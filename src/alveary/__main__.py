from alveary.cli import main

main()
