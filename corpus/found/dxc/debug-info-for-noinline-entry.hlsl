// DXC 1.9.2607: crash
// Rich debug information for a `[noinline]` entry point with an empty struct as input.
// Signature: assertion `def && "Definition is not registered."` in AnalyzeInstUse
// Priority: 3
// Confirmed: its assertion
// hlslsmith: stage pixel
// hlslsmith: flags -fspv-debug=rich
struct Nothing {};
[noinline] void main(Nothing input) {}
