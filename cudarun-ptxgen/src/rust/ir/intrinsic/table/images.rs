//! Textures and surfaces. After the handle come x, y and z, and then constants: the rank, and for a surface the bytes
//! of a texel and of a channel.

rows! {
    images:

    SampleTexture = "sample_texture" [] (I64, F32, F32, F32, I64) -> (I32, I32, I32, I32) {
        form: Only, reads: Texels, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Any, cost: Slow, sm: 30, isa: (3, 1),
        fold: None, ptx: Image,
        spirv: Lacking("a texture or a surface"),
    }
    LoadSurface = "load_surface" [] (I64, I32, I32, I32, I64, I64, I64) -> (I32, I32, I32, I32) {
        form: Only, reads: Texels, writes: Nothing, convergence: Convergence::None,
        uniformity: Never, bounds: Any, cost: Slow, sm: 30, isa: (3, 1),
        fold: None, ptx: Image,
        spirv: Lacking("a texture or a surface"),
    }
    StoreSurface = "store_surface" [] (I64, I32, I32, I32, I64, I64, I64, I32, I32, I32, I32) -> () {
        form: Only, reads: Nothing, writes: Texels, convergence: Convergence::None,
        uniformity: Never, bounds: Any, cost: Slow, sm: 30, isa: (3, 1),
        fold: None, ptx: Image,
        spirv: Lacking("a texture or a surface"),
    }
}
