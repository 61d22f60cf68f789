// DXC 1.9.2607: crash
// A comma expression that ends in a literal is the operand of `WaveActiveAllTrue`.
// Signature: Internal Compiler error: cast<X>() argument of incompatible type! with wave
// Priority: 2
// Confirmed: its crash
[numthreads(1, 1, 1)]
void main() {
  int count = 0;
  WaveActiveAllTrue((count++, 1));
}
