// DXC 1.9.2607: invalid
// Rich debug information uses `OpExtInstWithForwardRefsKHR` with a set that is not non-semantic.
// Signature: OpExtInstWithForwardRefsKHR is only allowed with non-semantic instructions.: OpExtInstWithForwardRefsKHR
// Priority: 3
// Confirmed: spirv-val
// hlslsmith: stage callable
// hlslsmith: flags -fspv-debug=rich-with-source
struct S { int m; };
[shader("callable")]
void main(inout S p) {}
