// DXC 1.9.2607: crash
// A `ConstantBuffer` whose struct has a `static` member is copied.
// Signature: assertion `!scalars.empty()` in generateFromScalars
// Priority: 3
// Confirmed: its assertion
struct Settings { static uint shared_scale; };
ConstantBuffer<Settings> settings;
[numthreads(1, 1, 1)]
void main() { Settings copy = settings; }
