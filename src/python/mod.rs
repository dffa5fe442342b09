//! `kolmos._native`, which builds requests from the keywords of the package in `python/`.

mod arguments;
mod classifier;
mod collector;
mod commands;
mod errors;
mod objects;
mod reports;
mod sources;
mod supervisor;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use super::classifier::FittedClassifier;
    #[pymodule_export]
    use super::commands::{list_parameters, process_tile, run_request};
    #[pymodule_export]
    use super::reports::Reports;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
