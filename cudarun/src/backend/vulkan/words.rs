//! Writes the few small shaders that are the backend's own.

use spirv::{AddressingModel, Capability, ExecutionModel, MemoryModel, Op, StorageClass};

/// A module so far. Its instructions must come in SPIR-V's order.
pub(super) struct Words {
    all: Vec<u32>,
    ids: u32,
}

impl Words {
    /// It declares the baseline, and these besides.
    pub fn start<'a>(
        capabilities: impl IntoIterator<Item = Capability>,
        extensions: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        use Capability as C;
        let mut out = Self { all: Vec::new(), ids: 0 };
        let baseline =
            [C::Shader, C::Int64, C::PhysicalStorageBufferAddresses, C::VulkanMemoryModel];
        baseline
            .into_iter()
            .chain(capabilities)
            .for_each(|it| out.put(Op::Capability, &[it as u32]));
        extensions.into_iter().for_each(|it| out.put(Op::Extension, &string(it)));
        out.put(
            Op::MemoryModel,
            &[AddressingModel::PhysicalStorageBuffer64 as u32, MemoryModel::Vulkan as u32],
        );
        out
    }

    pub fn id(&mut self) -> u32 {
        self.ids += 1;
        self.ids
    }

    pub fn put(&mut self, op: Op, operands: &[u32]) {
        self.all.push((operands.len() as u32 + 1) << 16 | op as u32);
        self.all.extend(operands);
    }

    /// An instruction with a result, which follows its type if it has one.
    pub fn make(&mut self, op: Op, ty: Option<u32>, operands: &[u32]) -> u32 {
        let id = self.id();
        self.put(op, &[ty.as_slice(), &[id], operands].concat());
        id
    }

    pub fn entry_point(&mut self, main: u32, variables: &[u32]) {
        let start = [ExecutionModel::GLCompute as u32, main];
        self.put(Op::EntryPoint, &[&start[..], &string("main"), variables].concat());
    }

    pub fn variable(&mut self, id: u32, class: StorageClass, ty: u32) {
        let pointer = self.make(Op::TypePointer, None, &[class as u32, ty]);
        self.put(Op::Variable, &[pointer, id, class as u32]);
    }

    /// Ends its one function, and gives the whole module.
    pub fn finish(&mut self) -> Vec<u32> {
        self.put(Op::Return, &[]);
        self.put(Op::FunctionEnd, &[]);
        [&[spirv::MAGIC_NUMBER, 0x0001_0500, 0, self.id(), 0], &self.all[..]].concat()
    }
}

fn string(text: &str) -> Vec<u32> {
    let bytes = [text.as_bytes(), &[0; 4]].concat();
    bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
}
