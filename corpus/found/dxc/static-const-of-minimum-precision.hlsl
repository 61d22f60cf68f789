// DXC 1.9.2607: crash
// A `static const min16float` in a library is evaluated at compile time.
// Signature: assertion `false && "Unsupported builtin type evaluation at compile-time"` in tryToCreateConstantVar
// Priority: 3
// Confirmed: its assertion
// hlslsmith: stage library
static const min16float gain = 2;
