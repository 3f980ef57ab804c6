"""`edge-tracker summarise`: from logs to distances, speeds and times in zones."""
