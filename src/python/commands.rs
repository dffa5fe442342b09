//! The functions that build a request from keywords and run it.

use std::num::NonZeroUsize;

use macro_rules_attribute::derive;
use pyo3::prelude::*;

use super::arguments::{Keywords, bind_keywords};
use super::collector::{Collector, Output};
use super::supervisor::{PoolConfig, Remote, supervise};
use crate::api::{
    BenchRequest, Bind, BindFields, ClassifyRequest, ConvergeRequest, DistanceRequest,
    DistributedRequest, EstimateRequest, PredictRequest, Request, ScoreRequest, SelectRequest,
    TestRequest,
};
use crate::error::{Error, Result};
use crate::progress::Progress;

/// The keywords that say where a request runs, and never change its result.
#[derive(Default, BindFields!)]
pub struct Execution {
    pub threads: Option<usize>,
    pub pending: Option<NonZeroUsize>,
}

/// Calls the generic `$function` with the request type of `$command`.
macro_rules! dispatch {
    ($command:expr, $function:ident $arguments:tt $(, $name:literal => $request:ty)*) => {
        match $command {
            "estimate" => $function::<EstimateRequest> $arguments,
            "bench" => $function::<BenchRequest> $arguments,
            "converge" => $function::<ConvergeRequest> $arguments,
            "distance" => $function::<DistanceRequest> $arguments,
            $($name => $function::<$request> $arguments,)*
            other => Err(Error::invalid(format!("there is no command '{other}'")).into()),
        }
    };
    (all: $command:expr, $function:ident $arguments:tt) => {
        dispatch!(
            $command, $function $arguments,
            "test" => TestRequest, "predict" => PredictRequest, "select" => SelectRequest,
            "score" => ScoreRequest, "classify" => ClassifyRequest
        )
    };
}

/// Returns the name and help of each parameter of `command`.
#[pyfunction]
pub fn list_parameters(command: &str) -> Result<Vec<(String, String)>> {
    fn list<R: clap::Args>() -> Result<Vec<(String, String)>> {
        let command = R::augment_args(clap::Command::new("kolmos"));
        let describe = |parameter: &clap::Arg| {
            Some((parameter.get_id().to_string(), parameter.get_help()?.to_string()))
        };
        Ok(command.get_arguments().filter_map(describe).collect())
    }
    dispatch!(all: command, list())
}

/// Runs the request of `command`. Given `submit`, it distributes tiles through that function.
#[pyfunction]
pub fn run_request<'py>(
    command: &str,
    keywords: &Keywords<'py>,
    submit: Option<Bound<'py, PyAny>>,
    has_callbacks: bool,
) -> PyResult<Output> {
    fn run<'py, R: Request + Default + Bind<Keywords<'py>>>(
        keywords: &Keywords<'py>,
        config: PoolConfig,
        remote: Option<Remote<'py>>,
    ) -> PyResult<Output> {
        let (request, progress) = (bind_keywords::<R>(keywords)?, Progress::default());
        supervise(keywords.py(), config, &progress.clone(), remote, move |executor| {
            let collector = Collector::new(progress, executor);
            request.run(&collector).map(|()| collector.into_output())
        })
    }
    let Execution { threads, pending } = bind_keywords(keywords)?;
    let config = PoolConfig { thread_count: threads, has_callbacks };
    let remote = submit.map(|submit| Remote { submit, max_pending: pending });
    dispatch!(all: command, run(keywords, config, remote))
}

/// Returns the result of one tile. The executor supplies the parallelism, so the default is one
/// thread.
#[pyfunction]
pub fn process_tile(
    command: &str,
    keywords: &Keywords,
    tile: &[u8],
    has_callbacks: bool,
) -> PyResult<Vec<u8>> {
    fn process<'py, R: DistributedRequest + Default + Bind<Keywords<'py>>>(
        keywords: &Keywords<'py>,
        config: PoolConfig,
        tile: Vec<u8>,
    ) -> PyResult<Vec<u8>> {
        let (request, progress) = (bind_keywords::<R>(keywords)?, Progress::default());
        supervise(keywords.py(), config, &progress.clone(), None, move |_| {
            request.process_tile(&Collector::new(progress, None), &tile)
        })
    }
    let Execution { threads, .. } = bind_keywords(keywords)?;
    let config = PoolConfig { thread_count: threads.or(Some(1)), has_callbacks };
    dispatch!(command, process(keywords, config, tile.to_vec()))
}
