//! The explorer's routes over HTTP: those that the static site has too, and those that need the generator.

use std::sync::Arc;

use antitb_routes::{Query, ROUTES, Refusal, Request, Route};
use axum::Router;
use axum::body::{Body, to_bytes};
use axum::extract::State;
use axum::http::Method;
use axum::http::request::Parts;
use axum::routing::{MethodFilter, on};

use super::caller::Policy;
use super::connections::PATIENCE;
use super::lanes::Lanes;
use super::{cost, first_tables, quiet, zugzwangs};

const GENERATOR_ROUTES: [(&str, Route); 4] = [
    ("build", first_tables::build),
    ("cost", cost::cost),
    ("quiet", quiet::quiet),
    ("zugzwangs", zugzwangs::zugzwangs),
];
const POSTED: [&str; 2] = ["build", "game"];

pub(super) fn routes(policy: Policy) -> Router<Arc<Lanes>> {
    ROUTES.into_iter().chain(GENERATOR_ROUTES).fold(Router::new(), |routes, (name, route)| {
        let method = if POSTED.contains(&name) { MethodFilter::POST } else { MethodFilter::GET };
        let answer = async move |State(lanes): State<Arc<Lanes>>, head: Parts, body: Body| {
            lanes.run(read(policy, head, body).await.and_then(route)).await
        };
        routes.route(&format!("/explorer/{name}"), on(method, answer))
    })
}

async fn read(policy: Policy, head: Parts, body: Body) -> Result<Request, Refusal> {
    let (caller, query) = (policy.admit(&head)?, Query(head.uri.query().unwrap_or("").into()));
    let body = if head.method == Method::POST { body } else { Body::empty() };
    let body = tokio::time::timeout(PATIENCE, to_bytes(body, Request::MAX_BODY_BYTES))
        .await
        .map_err(|_| Refusal::bad_request("the text took too long to arrive"))?
        .map_err(|_| Request::too_long())?;
    Ok(Request { query, body: body.into(), caller })
}
