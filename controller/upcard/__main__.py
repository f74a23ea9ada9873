from upcard.cli.main import main

main(prog_name="upcard")
