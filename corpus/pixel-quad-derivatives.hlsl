// The helper lanes of a quad give the derivatives, and with them the level that `Sample` reads.
// hlslsmith: stage pixel
// hlslsmith: input TEXCOORD = [0.25, 0.25]
// hlslsmith: ddx TEXCOORD = [1, 0]
// hlslsmith: ddy TEXCOORD = [0, 0.5]
// hlslsmith: size image = [2, 2, 2]
// hlslsmith: input image = [1, 2, 3, 4, 8]
// hlslsmith: expect SV_Target = [1, 0.5, 0, 8]
Texture2D<float> image;
SamplerState plain;

float4 main(float2 uv : TEXCOORD) : SV_Target {
  return float4(ddx(uv.x), ddy_fine(uv.y), ddx_coarse(uv.y), image.Sample(plain, uv));
}
