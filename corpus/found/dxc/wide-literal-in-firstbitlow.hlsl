// DXC 1.9.2607: crash
// `firstbitlow` of a literal above 32 bits is splatted to a matrix.
// Signature: assertion `Val && "isa<> used on a null pointer"` in doit, at clang::spirv::SpirvEmitter::doCastExpr < clang::spirv::SpirvEmitter::doExpr
// Priority: 3
// Confirmed: its assertion
[numthreads(1, 1, 1)]
void main() { uint2x2 bits = firstbitlow(8589934592); }
