// Clang 23.1.3: crash
// `Store` on a byte-address buffer.
// Signature: crash in pass 'SPIRV legalize pointer cast pass', at SPIRVLegalizePointerCastImpl::legalizePointerCast < SPIRVLegalizePointerCastLegacy::runOnFunction < llvm::FPPassManager::runOnFunction
// Priority: 2
// Confirmed: its crash
// Upstream: https://github.com/llvm/llvm-project/issues/192523
RWByteAddressBuffer b;
[numthreads(1, 1, 1)]
void main() { b.Store(0, 9u); }
