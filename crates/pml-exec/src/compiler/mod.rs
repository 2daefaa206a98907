//! Owns Cranelift, and the memory that compiled code lives in.

mod translate;

pub use translate::Linkage;

use cranelift_frontend::FunctionBuilderContext;
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{Module, default_libcall_names};
use pml_ir::Routine;
use translate::{entry_signature, translate};

/// Starts Cranelift when it is first needed, which a small search never does.
#[derive(Default)]
pub struct Compiler(Option<Backend>);

struct Backend {
    module: JITModule,
    context: cranelift_codegen::Context,
    builder: FunctionBuilderContext,
}

impl Compiler {
    /// The address of each routine's code, valid while this compiler lives.
    pub fn compile<'a>(
        &mut self,
        batch: impl Iterator<Item = (&'a Routine, Linkage)>,
    ) -> Option<Vec<*const u8>> {
        let mut functions = Vec::new();
        for (routine, linkage) in batch {
            let Backend {
                module,
                context,
                builder,
            } = self.backend()?;
            module.clear_context(context);
            context.func.signature = entry_signature(module.target_config());
            translate(
                routine,
                linkage,
                module.target_config(),
                &mut context.func,
                builder,
            );
            let function = module
                .declare_anonymous_function(&context.func.signature)
                .ok()?;
            let defined = module.define_function(function, context);
            debug_assert!(defined.is_ok(), "{defined:?}");
            functions.push(defined.ok().and(Some(function))?);
        }
        if functions.is_empty() {
            return None;
        }
        let module = &mut self.backend()?.module;
        module.finalize_definitions().ok()?;
        Some(
            functions
                .into_iter()
                .map(|function| module.get_finalized_function(function))
                .collect(),
        )
    }

    fn backend(&mut self) -> Option<&mut Backend> {
        // `JITBuilder` panics on any other machine.
        let supported = cfg!(any(target_arch = "x86_64", target_arch = "aarch64"));
        if self.0.is_none() && supported {
            let verify = if cfg!(debug_assertions) {
                "true"
            } else {
                "false"
            };
            let flags = [
                ("opt_level", "speed"),
                ("enable_verifier", verify),
                ("unwind_info", "false"),
                // A large frame must not step over the stack's guard page.
                ("enable_probestack", "true"),
                ("probestack_strategy", "inline"),
            ];
            let module =
                JITModule::new(JITBuilder::with_flags(&flags, default_libcall_names()).ok()?);
            self.0 = Some(Backend {
                context: module.make_context(),
                module,
                builder: FunctionBuilderContext::new(),
            });
        }
        self.0.as_mut()
    }
}

impl Drop for Compiler {
    fn drop(&mut self) {
        if let Some(backend) = self.0.take() {
            // SAFETY: code is only reached through the program that owns this compiler, and no
            // processor outlives its program.
            unsafe { backend.module.free_memory() }
        }
    }
}
