"""The audit's comparisons across cases: a module a kind of fault."""
