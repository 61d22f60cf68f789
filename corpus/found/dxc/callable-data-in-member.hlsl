// DXC 1.9.2607: crash
// The data of `CallShader` is a member of a struct.
// Signature: assertion `callDataStageVar && callDataArg` in processCallShader
// Priority: 3
// Confirmed: its assertion
// hlslsmith: stage library
struct Data { uint value; };
struct Frame { Data data; };
[shader("raygeneration")]
void main() {
  Frame frame;
  CallShader(1, frame.data);
}
