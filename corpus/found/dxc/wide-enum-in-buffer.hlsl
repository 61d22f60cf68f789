// DXC 1.9.2607: wrong-layout
// An enum of `uint64_t` takes four bytes in a buffer.
// Signature: layout differs with int64, enum, constant-buffer
// Priority: 1
// Confirmed: lavapipe
// hlslsmith: input settings = [1, 6]
enum class Mode : uint64_t { Off, On };
struct Settings { Mode mode; uint count; };
ConstantBuffer<Settings> settings;
RWStructuredBuffer<uint> result;
[numthreads(1, 1, 1)]
void main() { result[0] = settings.count; }
