//! Routes to the functions in `runtime/`, or to the program's own replacements for them.

use ptxfix_syntax::ir::Signature;
use ptxfix_syntax::text::{lossy, quoted};

use super::adapter::adapter;
use super::redirect::{Redirects, Route};
use crate::analysis::SymbolId;
use crate::analysis::ir::Call;
use crate::options::Libdevice;
use crate::toolchain::library::Item;
use crate::toolchain::math::{Body, Target, libdevice};
use crate::toolchain::{runtime, supplied};

impl Redirects<'_> {
    /// The route straight to a supplied function, or why the module cannot have it.
    pub fn supply(&self, function: &'static Item) -> Result<Route, String> {
        let opaque_pointers = self.module.has_opaque_pointers;
        let (supplied, declared): (Vec<&Item>, Vec<&Item>) =
            function.closure().into_iter().partition(|item| item.is_defined());
        let mut needs = Vec::new();
        for item in supplied.iter().chain(&declared) {
            let Some(signature) = &item.signature else { continue };
            if self.cx.options.libdevice == Libdevice::Never && libdevice::has(item.name.as_bytes()) {
                return Err("it needs libdevice, and substitutions are switched off".to_owned());
            }
            // A module that was repaired before has some of them already.
            let target =
                Target { name: item.name.to_owned(), signature: signature.clone(), body: Body::Intrinsic };
            let own = self.module.find(item.name.as_bytes()).map(|id| &self.module.symbols[id]);
            let is_replaced = runtime::is_in_driver(item.name) && own.is_some_and(|own| own.is_defined());
            match self.obstacle(&target, None) {
                Some(obstacle) => return Err(obstacle),
                None if is_replaced && !supplied::shares_heap(function) && self.cx.options.retarget => {
                    return Err(format!(
                        "it would call the module's own {}, which the host's function does not",
                        quoted(item.name)
                    ));
                }
                None if item.is_defined() && own.is_some_and(|own| !own.is_defined()) => {
                    return Err(format!("the module has an extern {}", quoted(item.name)));
                }
                None => needs
                    .extend((!item.is_defined()).then(|| (target.name, signature.spelled(opaque_pointers)))),
            }
        }
        Ok(Route { callee: function.name.to_owned(), is_wrapper: true, needs, supplied, ..Route::default() })
    }

    /// The route for an extern, through an adapter if its signature is not the supplied function's.
    pub fn stand_in(
        &mut self,
        name: &[u8],
        declared: &Call,
        function: &'static Item,
    ) -> Result<Route, String> {
        let (direct, wanted): (Route, &Signature) =
            (self.supply(function)?, function.signature.as_ref().expect("it is a function"));
        if declared.convention.is_none() && declared.signature.agrees_with(wanted) {
            return Ok(direct);
        }
        // A reserved name has one meaning, and some of its parameters are only hints.
        let mut wrapper = adapter(self.module, declared, (function.name, wanted), name.starts_with(b"_"))
            .ok_or_else(|| {
                format!("it is declared as `{}`, which is not its usual signature", declared.signature)
            })?;
        wrapper.needs = direct.needs;
        let name = format!("{}_adapter", function.name);
        Ok(Route { supplied: direct.supplied, ..self.through(&name, Some(declared), wrapper) })
    }

    /// The route from one form of `operator new` or `operator delete` to the form that the module defines.
    pub fn forward(&mut self, declared: &Call, own: SymbolId) -> Result<Route, String> {
        let (module, name) = (self.module, lossy(&self.module.symbols[own].shown()));
        let header = module.function_behind(own).and_then(|id| Call::header(&module.symbols[id]));
        let plain = header.filter(|header| header.convention.is_none());
        let wrapper = plain.and_then(|header| adapter(module, declared, (&name, &header.signature), true));
        let wrapper =
            wrapper.ok_or_else(|| format!("the module's own {} has another signature", quoted(&name)))?;
        Ok(self.through(&format!("ptxfix_to{name}"), Some(declared), wrapper))
    }
}
