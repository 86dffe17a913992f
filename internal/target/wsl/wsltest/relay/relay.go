// Package relay is what the stand-in wsl.exe and its server say to each other,
// as gob messages. Only tests use it.
package relay

// AddressVariable holds the server's address, on loopback.
const AddressVariable = "WSLTEST_ADDRESS"

// InConsoleArg makes the stand-in run its further arguments in a console, which
// a program that a test starts under Wine otherwise lacks.
const InConsoleArg = "--test-in-console"

// A Call opens the connection. Standard input follows in Chunks.
type Call struct {
	Args []string
	// UTF8 is set if WSL_UTF8 reached the Windows side as 1.
	UTF8 bool
	// SharesConsole is set if wsl.exe has no console of its own.
	SharesConsole bool
}

// A Chunk is a piece of a stream, or the end of the input or of the call.
type Chunk struct {
	Data   []byte
	Stderr bool
	End    bool
	Exit   int
}
