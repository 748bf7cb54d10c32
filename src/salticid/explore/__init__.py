"""The graph of an application's states, and the strategies that choose what to try next. No browser, and no I/O."""
