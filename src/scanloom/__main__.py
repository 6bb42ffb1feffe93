from scanloom.cli.main import main

raise SystemExit(main())
