//! Routes from the handlers' `#[utoipa::path]`. Their description takes megabytes, so it is made only on request.

use std::sync::Arc;

use axum::Router;
use axum::handler::Handler;
use axum::routing::on;
use utoipa::openapi::OpenApi;
use utoipa_axum::PathItemExt;
use utoipa_axum::router::{OpenApiRouter, UtoipaMethodRouter};

use super::AppState;

macro_rules! routes {
    ($($handler:ident),+ $(,)?) => {
        pastey::paste! {
            super::Routes::default()$(.add([<__path_ $handler>], $handler, || utoipa_axum::routes!($handler)))+
        }
    };
}

type Describe = fn() -> UtoipaMethodRouter<Arc<AppState>>;

#[derive(Default)]
pub(super) struct Routes {
    pub router: Router<Arc<AppState>>,
    descriptions: Vec<Describe>,
}

impl Routes {
    pub(super) fn add<Path: utoipa::Path, Arguments: 'static>(
        mut self,
        _: Path,
        handler: impl Handler<Arguments, Arc<AppState>>,
        describe: Describe,
    ) -> Self {
        for method in Path::methods() {
            self.router = self.router.route(&Path::path(), on(method.to_method_filter(), handler.clone()));
        }
        self.descriptions.push(describe);
        self
    }

    pub(super) fn merge(mut self, other: Self) -> Self {
        self.descriptions.extend(other.descriptions);
        Self { router: self.router.merge(other.router), ..self }
    }

    pub(super) fn describe(self, start: OpenApi) -> OpenApi {
        let described = self.descriptions.into_iter().map(|describe| describe());
        described.fold(OpenApiRouter::with_openapi(start), OpenApiRouter::routes).into_openapi()
    }
}
