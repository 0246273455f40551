"""Pictures and plots without windows: what is drawn (`model`), when (`gallery`), and where (`terminal`, `folder`)."""
