// DXC 1.9.2607: crash
// The payload of `TraceRay` is a member of a struct.
// Signature: assertion `rayPayloadStageVar && rayPayloadArg` in processTraceRay
// Priority: 3
// Confirmed: its assertion
// hlslsmith: stage library
RaytracingAccelerationStructure scene;
struct Payload { float shade; };
struct Path { Payload payload; };
[shader("raygeneration")]
void main() {
  Path path;
  TraceRay(scene, 0, 255, 0, 1, 0, (RayDesc)0, path.payload);
}
