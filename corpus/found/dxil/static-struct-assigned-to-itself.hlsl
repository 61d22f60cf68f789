// DXC (DXIL) 1.9.2607: crash
// A `static` struct is assigned to itself.
// Signature: assertion `!contains(New, this) && "this->replaceAllUsesWith(expr(this)) is NOT valid!"` in replaceAllUsesWith
// Priority: 3
// Confirmed: its assertion
struct S { int m; };
static S b;
[numthreads(1, 1, 1)]
void main() { b = b; }
