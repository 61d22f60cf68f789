// DXC 1.9.2607: crash
// The upgrade to the Vulkan memory model meets a store to a temporary.
// Signature: SIGSEGV in spvtools::opt::analysis::Pointer::storage_class < spvtools::opt::UpgradeMemoryModel::UpgradeMemoryAndImages < spvtools::opt::Instruction::WhileEachInst
// Priority: 3
// Confirmed: its crash
// hlslsmith: flags -fspv-use-vulkan-memory-model
struct Cell { uint value; };
[numthreads(1, 1, 1)]
void main() { ((Cell)((Cell[2])0)[1]).value = 3; }
