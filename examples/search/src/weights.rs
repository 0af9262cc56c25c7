//! What the model has learnt, from a safetensors file to the GPU.

use anyhow::{Context, Result, bail, ensure};
use cudarun::ShapedBuffer;
use cudarun::half::{bf16, f16};
use cudarun::prelude::*;
use safetensors::{Dtype, SafeTensors};

use crate::config::Config;
use crate::files::DAMAGED;
use crate::kernels::types::{LinearArgs, NormArgs};

#[derive(Debug)]
pub struct Weights {
    pub words: ShapedBuffer<f16, 2>,
    pub positions: ShapedBuffer<f16, 2>,
    pub norm: Norm,
    pub layers: Vec<Layer>,
}

#[derive(Debug)]
pub struct Layer {
    /// The queries, keys and values have the same input, so one product makes them all.
    pub qkv: Linear,
    pub mix: (Linear, Norm),
    pub up: Linear,
    pub down: (Linear, Norm),
}

#[derive(Debug)]
pub struct Linear {
    /// It is [outputs, inputs].
    weight: ShapedBuffer<f16, 2>,
    bias: Buffer<f32>,
}

impl Linear {
    pub fn args(&self) -> LinearArgs<'_> {
        LinearArgs { weight: self.weight.view(), bias: &self.bias }
    }
}

#[derive(Debug)]
pub struct Norm {
    scale: Buffer<f32>,
    shift: Buffer<f32>,
    epsilon: f32,
}

impl Norm {
    pub fn args(&self) -> NormArgs<'_> {
        NormArgs { scale: &self.scale, shift: &self.shift, epsilon: self.epsilon }
    }
}

impl Weights {
    pub fn upload(gpu: &Gpu, config: &Config, safetensors: &[u8]) -> Result<Self> {
        let tensors = SafeTensors::deserialize(safetensors).context(DAMAGED)?;
        let (file, width) = (Reader { gpu, config, tensors }, config.width);

        let words = file.floats("embeddings.word_embeddings.weight", &[config.words, width])?;
        let mut positions =
            file.floats("embeddings.position_embeddings.weight", &[config.positions, width])?;
        // BERT also adds a vector for the token's type. Here every token has the first type.
        let types =
            file.floats("embeddings.token_type_embeddings.weight", &[config.token_types, width])?;
        positions.iter_mut().zip(types[..width].iter().cycle()).for_each(|(x, add)| *x += add);

        Ok(Self {
            words: file.matrix(&words, width)?,
            positions: file.matrix(&positions, width)?,
            norm: file.norm("embeddings.LayerNorm")?,
            layers: (0..config.layers).map(|index| file.layer(index)).collect::<Result<_>>()?,
        })
    }
}

struct Reader<'a> {
    gpu: &'a Gpu,
    config: &'a Config,
    tensors: SafeTensors<'a>,
}

impl Reader<'_> {
    fn layer(&self, index: usize) -> Result<Layer> {
        let (width, inner) = (self.config.width, self.config.inner_width);
        let name = |part: &str| format!("encoder.layer.{index}.{part}");
        let qkv = ["attention.self.query", "attention.self.key", "attention.self.value"];
        Ok(Layer {
            qkv: self.linear(&qkv.map(name), width, width)?,
            mix: (
                self.linear(&[name("attention.output.dense")], width, width)?,
                self.norm(&name("attention.output.LayerNorm"))?,
            ),
            up: self.linear(&[name("intermediate.dense")], width, inner)?,
            down: (
                self.linear(&[name("output.dense")], inner, width)?,
                self.norm(&name("output.LayerNorm"))?,
            ),
        })
    }

    /// One layer with the outputs of all those in `names`.
    fn linear(&self, names: &[String], inputs: usize, outputs: usize) -> Result<Linear> {
        let (mut weight, mut bias) = (Vec::new(), Vec::new());
        for name in names {
            weight.extend(self.floats(&format!("{name}.weight"), &[outputs, inputs])?);
            bias.extend(self.floats(&format!("{name}.bias"), &[outputs])?);
        }
        Ok(Linear { weight: self.matrix(&weight, inputs)?, bias: self.gpu.upload(&bias)? })
    }

    fn norm(&self, name: &str) -> Result<Norm> {
        let vector = |part| self.floats(&format!("{name}.{part}"), &[self.config.width]);
        let (scale, shift) =
            (self.gpu.upload(&vector("weight")?)?, self.gpu.upload(&vector("bias")?)?);
        Ok(Norm { scale, shift, epsilon: self.config.epsilon })
    }

    fn matrix(&self, floats: &[f32], cols: usize) -> Result<ShapedBuffer<f16, 2>> {
        let halves: Vec<_> = floats.iter().copied().map(f16::from_f32).collect();
        Ok(self.gpu.upload(&halves)?.into_shaped([floats.len() / cols, cols]))
    }

    fn floats(&self, name: &str, shape: &[usize]) -> Result<Vec<f32>> {
        let tensor = self.tensors.tensor(name).ok();
        let tensor =
            tensor.with_context(|| format!("it lacks `{name}`, which config.json calls for"))?;
        let (found, bytes) = (tensor.shape(), tensor.data());
        ensure!(found == shape, "`{name}` is {found:?}, but config.json calls for {shape:?}");
        let pairs = bytes.as_chunks::<2>().0.iter();
        let floats: Vec<_> = match tensor.dtype() {
            Dtype::F32 => bytes.as_chunks().0.iter().map(|&it| f32::from_le_bytes(it)).collect(),
            Dtype::F16 => pairs.map(|&it| f16::from_le_bytes(it).to_f32()).collect(),
            Dtype::BF16 => pairs.map(|&it| bf16::from_le_bytes(it).to_f32()).collect(),
            other => bail!("`{name}` holds {other:?}; save the model in F32, F16 or BF16"),
        };
        let most = f16::MAX.to_f32();
        ensure!(
            floats.iter().all(|x| x.abs() <= most),
            "`{name}` has a NaN, or a number too large for `f16`"
        );
        Ok(floats)
    }
}
