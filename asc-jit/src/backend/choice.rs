//! The back end that the environment asks for.

use std::env;

use super::Backend;

/// The values of `ASC_BACKEND`, and what each means.
const NAMES: [(&str, Backend); 2] = [("cranelift", Backend::Host), ("avx2", Backend::Avx2)];

impl Backend {
    /// The one that `ASC_BACKEND` names, or else Cranelift if `ASC_WIDE=0`, or else the fastest.
    pub(crate) fn from_env() -> Result<Backend, String> {
        let Some(name) = env::var_os("ASC_BACKEND").filter(|name| !name.is_empty()) else {
            let is_narrow = env::var_os("ASC_WIDE").is_some_and(|wide| wide == "0");
            return Ok(if is_narrow {
                Backend::Host
            } else {
                Backend::fastest()
            });
        };
        let choices = || NAMES.iter().filter(|(_, backend)| backend.is_available());
        let chosen = choices().find(|choice| name == choice.0);
        chosen.map(|choice| choice.1).ok_or_else(|| {
            let choices = Vec::from_iter(choices().map(|choice| format!("`{}`", choice.0)));
            format!(
                "ASC_BACKEND is `{}`, which is not a back end of this machine; choose {}, or leave it unset",
                name.display(),
                choices.join(" or ")
            )
        })
    }
}
