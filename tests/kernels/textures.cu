// Kernels that take texture and surface objects.

// Each place is x, y and z. The five results are the samples of each texture, a gather and a sample of level 0.
extern "C" __global__ void sample_all(cudaTextureObject_t line, cudaTextureObject_t image, cudaTextureObject_t volume,
                                      const float *at, float *out) {
    out[0] = tex1D<float>(line, at[0]);
    out[1] = tex2D<float>(image, at[0], at[1]);
    out[2] = tex3D<float>(volume, at[0], at[1], at[2]);
    float4 around = tex2Dgather<float4>(image, at[0], at[1], 0);
    out[3] = around.x * 1000 + around.y * 100 + around.z * 10 + around.w;
    out[4] = tex2DLod<float>(image, at[0], at[1], 0);
}

// Each thread copies one texel from `shift` columns on. A thread past the target's edge stores nothing.
extern "C" __global__ void shift_left(cudaSurfaceObject_t from, cudaSurfaceObject_t to, int shift, int boundary) {
    int x = threadIdx.x, y = threadIdx.y, byte = (x + shift) * sizeof(uchar4);
    uchar4 texel = boundary == 0   ? surf2Dread<uchar4>(from, byte, y, cudaBoundaryModeZero)
                   : boundary == 1 ? surf2Dread<uchar4>(from, byte, y, cudaBoundaryModeClamp)
                                   : surf2Dread<uchar4>(from, byte, y, cudaBoundaryModeTrap);
    surf2Dwrite(texel, to, x * sizeof(uchar4), y, cudaBoundaryModeZero);
}
