// DXC 1.9.2607: crash
// A `static` member with no initialiser is named through an element of a temporary.
// Signature: assertion `Val && "isa<> used on a null pointer"` in doit, at clang::VarDecl::evaluateValue < clang::spirv::DeclResultIdMapper::tryToCreateConstantVar
// Priority: 3
// Confirmed: its assertion
struct Tally { static uint total; };
[numthreads(1, 1, 1)]
void main() { ((Tally[2])0)[1].total; }
