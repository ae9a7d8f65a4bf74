//! The runner against a mock driver, and the tolerances.

#[cfg(target_os = "linux")]
mod runs;
mod tolerances;
