from lesionary.cli import main

main(prog_name="lesionary")
