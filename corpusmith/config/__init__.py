"""What the user configures: the settings, the config file and the replaceable parts."""
