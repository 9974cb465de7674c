from crowdqc_plugin.cli import main

main()
