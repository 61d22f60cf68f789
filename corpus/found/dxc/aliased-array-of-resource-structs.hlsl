// DXC 1.9.2607: crash
// A global array of structs of resources is declared through an alias.
// Signature: SIGSEGV in clang::TagType::getDecl < clang::RecordType::getDecl < clang::spirv::getNumBindingsUsedByResourceType
// Priority: 2
// Confirmed: its crash
struct Pass { SubpassInput<float> colour; };
typedef Pass Passes[2];
Passes passes;
[numthreads(1, 1, 1)]
void main() {}
