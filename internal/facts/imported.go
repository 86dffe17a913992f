package facts

// CommandPrefix, with a well-known program's name, is the command line that a log shows for it.
const CommandPrefix = "command."
