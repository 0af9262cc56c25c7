//! The words of a module: its sections, its types and its constants.
//!
//! Every method takes `&self`, so that the code of an expression can be written as that expression.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeSet, HashMap};

use spirv::{
    AddressingModel, Capability, Decoration, ExecutionMode, ExecutionModel, MemoryModel,
    Op as Code, StorageClass,
};

use crate::rust::ir::Type;

pub type Id = u32;

/// SPIR-V 1.5, which came with Vulkan 1.2.
const VERSION: u32 = 0x0001_0500;
/// The id of GLSL's instructions.
pub const GLSL: Id = 1;

#[derive(Default)]
pub struct Assembler {
    /// How many ids have been given out, after [`GLSL`].
    ids: Cell<Id>,
    capabilities: RefCell<BTreeSet<Capability>>,
    extensions: RefCell<BTreeSet<&'static str>>,
    texts: RefCell<Vec<u32>>,
    decorations: RefCell<Vec<u32>>,
    /// Types, constants and the variables outside functions.
    globals: RefCell<Vec<u32>>,
    interface: RefCell<Vec<Id>>,
    interned: RefCell<HashMap<Vec<u32>, Id>>,
    named: RefCell<HashMap<(&'static str, u64), Id>>,
    functions: RefCell<Vec<u32>>,
    /// The scalar variables that have been stored to, in the order of the stores.
    pub(super) stored: RefCell<Vec<(Id, Type)>>,
    /// The variables and the code of the function that is being written.
    variables: RefCell<Vec<u32>>,
    code: RefCell<Vec<u32>>,
    /// What [`Self::per_block`] has made in its last block.
    recent: RefCell<HashMap<[u32; 2], Id>>,
    /// Whether its last block still lacks a terminator.
    is_open: Cell<bool>,
    /// How many constructs are around the present instruction, and the most that there have been within the innermost.
    depth: Cell<u32>,
    greatest_depth: Cell<u32>,
}

fn append(section: &mut Vec<u32>, code: Code, head: &[u32], rest: &[u32]) {
    section.push(((1 + head.len() + rest.len()) as u32) << 16 | code as u32);
    section.extend_from_slice(head);
    section.extend_from_slice(rest);
}

fn string(text: &str) -> Vec<u32> {
    let mut words = vec![0; text.len() / 4 + 1];
    for (index, byte) in text.bytes().enumerate() {
        words[index / 4] |= u32::from(byte) << (index % 4 * 8);
    }
    words
}

impl Assembler {
    pub fn id(&self) -> Id {
        self.ids.set(self.ids.get() + 1);
        GLSL + self.ids.get()
    }

    pub fn require(&self, capability: Capability) {
        self.capabilities.borrow_mut().insert(capability);
    }

    pub fn extend_with(&self, extension: &'static str, capability: Capability) {
        self.extensions.borrow_mut().insert(extension);
        self.require(capability);
    }

    pub fn text(&self, text: &str) -> Id {
        let id = self.id();
        append(&mut self.texts.borrow_mut(), Code::String, &[id], &string(text));
        id
    }

    pub fn decorate(&self, id: Id, decoration: Decoration, operands: &[u32]) {
        let head = [id, decoration as u32];
        append(&mut self.decorations.borrow_mut(), Code::Decorate, &head, operands);
    }

    /// What `make` gave the first time that this was asked for.
    pub fn once(&self, name: &'static str, number: u64, make: impl FnOnce() -> Id) -> Id {
        let known = self.named.borrow().get(&(name, number)).copied();
        known.unwrap_or_else(|| {
            let id = make();
            self.named.borrow_mut().insert((name, number), id);
            id
        })
    }

    /// A new type, or with `ty` a new constant or variable.
    pub fn declare(&self, code: Code, ty: Option<Id>, operands: &[u32]) -> Id {
        let id = self.id();
        let head = [ty.unwrap_or(0), id];
        append(&mut self.globals.borrow_mut(), code, &head[usize::from(ty.is_none())..], operands);
        id
    }

    /// The same, unless it has been declared.
    pub fn intern(&self, code: Code, ty: Option<Id>, operands: &[u32]) -> Id {
        let key = [&[code as u32, ty.unwrap_or(0)], operands].concat();
        *self.interned.borrow_mut().entry(key).or_insert_with(|| self.declare(code, ty, operands))
    }

    /// All integers are unsigned, and a `Ptr` is 64 bits of them.
    pub fn ty(&self, ty: Type) -> Id {
        self.once("type", ty as u64, || match ty {
            Type::Bool => self.intern(Code::TypeBool, None, &[]),
            Type::F32 | Type::F64 => {
                if ty == Type::F64 {
                    self.require(Capability::Float64);
                }
                self.intern(Code::TypeFloat, None, &[ty.bits()])
            }
            Type::I32 | Type::I64 | Type::Ptr => self.integer(ty.bits()),
        })
    }

    pub fn integer(&self, bits: u32) -> Id {
        self.intern(Code::TypeInt, None, &[bits, 0])
    }

    pub fn vector(&self, ty: Type, count: u32) -> Id {
        self.intern(Code::TypeVector, None, &[self.ty(ty), count])
    }

    pub fn pointer(&self, class: StorageClass, pointee: Id) -> Id {
        self.intern(Code::TypePointer, None, &[class as u32, pointee])
    }

    /// A struct of one member, which is how memory with a layout is declared.
    pub fn block(&self, member: Id, decorations: &[Decoration]) -> Id {
        let block = self.declare(Code::TypeStruct, None, &[member]);
        self.decorate(block, Decoration::Block, &[]);
        let mut section = self.decorations.borrow_mut();
        append(&mut section, Code::MemberDecorate, &[block, 0, Decoration::Offset as u32], &[0]);
        for &decoration in decorations {
            append(&mut section, Code::MemberDecorate, &[block, 0, decoration as u32], &[]);
        }
        block
    }

    /// An array with a layout. `length` is a constant.
    pub fn strided(&self, element: Id, length: Id, stride: u32) -> Id {
        let array = self.declare(Code::TypeArray, None, &[element, length]);
        self.decorate(array, Decoration::ArrayStride, &[stride]);
        array
    }

    /// A variable outside the functions.
    pub fn global(&self, class: StorageClass, ty: Id) -> Id {
        let id = self.declare(Code::Variable, Some(self.pointer(class, ty)), &[class as u32]);
        self.interface.borrow_mut().push(id);
        id
    }

    /// One of the present function.
    pub fn local(&self, ty: Id) -> Id {
        let head = [self.pointer(StorageClass::Function, ty), self.id()];
        let class = [StorageClass::Function as u32];
        append(&mut self.variables.borrow_mut(), Code::Variable, &head, &class);
        head[1]
    }

    pub fn put(&self, code: Code, operands: &[u32]) {
        append(&mut self.code.borrow_mut(), code, &[], operands);
    }

    /// An instruction with a result.
    pub fn compute(&self, code: Code, ty: Id, operands: &[u32]) -> Id {
        let id = self.id();
        append(&mut self.code.borrow_mut(), code, &[ty, id], operands);
        id
    }

    /// What `make` gave for this key in the present block.
    pub fn per_block(&self, key: [u32; 2], make: impl FnOnce() -> Id) -> Id {
        let known = self.recent.borrow().get(&key).copied();
        let id = known.unwrap_or_else(make);
        self.recent.borrow_mut().insert(key, id);
        id
    }

    pub fn open(&self, label: Id) {
        self.recent.take();
        self.put(Code::Label, &[label]);
        self.is_open.set(true);
    }

    pub fn is_open(&self) -> bool {
        self.is_open.get()
    }

    /// Ends the present block, unless it has ended.
    pub fn close(&self, code: Code, operands: &[u32]) {
        if self.is_open.replace(false) {
            self.put(code, operands);
        }
    }

    /// Writes a construct. `body` gives how many more levels than one a driver may make of it.
    pub fn nest(&self, body: impl FnOnce() -> u32) {
        self.depth.update(|depth| depth + 1);
        let outer = self.greatest_depth.replace(self.depth.get());
        let more = body();
        self.greatest_depth.update(|inner| outer.max(inner + more));
        self.depth.update(|depth| depth - 1);
    }

    pub fn greatest_depth(&self) -> u32 {
        self.greatest_depth.get()
    }

    /// Writes a function, which may be done in the middle of another. `body` gets the parameters, and gives the result.
    pub fn function(&self, params: &[Type], body: impl FnOnce(&[Id]) -> Option<(Id, Type)>) -> Id {
        let outer = (self.variables.take(), self.code.take(), self.is_open.replace(true));
        let recent = self.recent.take();
        let ids: Vec<_> = params.iter().map(|_| self.id()).collect();
        let result = match body(&ids) {
            Some((value, ty)) => {
                self.close(Code::ReturnValue, &[value]);
                self.ty(ty)
            }
            None => {
                self.close(Code::Return, &[]);
                self.void()
            }
        };
        let types: Vec<_> =
            [result].into_iter().chain(params.iter().map(|&it| self.ty(it))).collect();
        let (id, signature) = (self.id(), self.intern(Code::TypeFunction, None, &types));
        let functions = &mut self.functions.borrow_mut();
        append(functions, Code::Function, &[result, id], &[0, signature]);
        for (&ty, &param) in types[1..].iter().zip(&ids) {
            append(functions, Code::FunctionParameter, &[ty, param], &[]);
        }
        append(functions, Code::Label, &[self.id()], &[]);
        functions.extend(self.variables.replace(outer.0));
        functions.extend(self.code.replace(outer.1));
        append(functions, Code::FunctionEnd, &[], &[]);
        self.is_open.set(outer.2);
        self.recent.replace(recent);
        id
    }

    pub fn void(&self) -> Id {
        self.intern(Code::TypeVoid, None, &[])
    }

    pub fn finish(&self, main: Id) -> Vec<u32> {
        use Capability::{Int64, PhysicalStorageBufferAddresses, Shader, VulkanMemoryModel};
        let mut words = vec![spirv::MAGIC_NUMBER, VERSION, 0, self.id(), 0];
        let mut capabilities = self.capabilities.take();
        capabilities.extend([Shader, Int64, PhysicalStorageBufferAddresses, VulkanMemoryModel]);
        for capability in capabilities {
            append(&mut words, Code::Capability, &[capability as u32], &[]);
        }
        for extension in self.extensions.take() {
            append(&mut words, Code::Extension, &[], &string(extension));
        }
        append(&mut words, Code::ExtInstImport, &[GLSL], &string("GLSL.std.450"));
        let models = [AddressingModel::PhysicalStorageBuffer64 as u32, MemoryModel::Vulkan as u32];
        append(&mut words, Code::MemoryModel, &models, &[]);
        let rest = [string("main"), self.interface.take()].concat();
        append(&mut words, Code::EntryPoint, &[ExecutionModel::GLCompute as u32, main], &rest);
        // The constant that is decorated as the workgroup's size overrides this.
        append(&mut words, Code::ExecutionMode, &[main, ExecutionMode::LocalSize as u32], &[1; 3]);
        for section in [&self.texts, &self.decorations, &self.globals, &self.functions] {
            words.extend(section.take());
        }
        words
    }
}
