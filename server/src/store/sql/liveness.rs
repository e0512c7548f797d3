//! The implementation of [`Liveness`]. Ticks and notifications work differently in the two
//! databases, so those calls are passed on to the backend.

use futures_util::stream::BoxStream;
use sqlx::query_as;

use super::Backend;
use crate::store::{Liveness, LivenessTick, LogId, Notification, ServerId, StoreResult, Write};

#[tonic::async_trait]
impl Liveness for Backend {
    async fn liveness_tick(&self, server: ServerId) -> StoreResult<LivenessTick> {
        self.tick(server).await
    }

    async fn served_by(&self, server: ServerId, limit: u32) -> StoreResult<Vec<LogId>> {
        // The `ORDER BY` makes the planner use the index of unfinished logs.
        let query = query_as(
            "SELECT id FROM matches WHERE due IS NOT NULL AND $1 IN (server_one, server_two)
             ORDER BY kind, due LIMIT $2",
        )
        .bind(server)
        .bind(i64::from(limit));
        let rows = self.rows(query).await?;
        self.undamaged_ids(rows).await
    }

    async fn forget_server(&self, server: ServerId) -> StoreResult<()> {
        self.write(Write::ForgetServer(server)).await?;
        Ok(())
    }

    fn notifications(&self, server: ServerId) -> BoxStream<'static, Notification> {
        self.listen(server)
    }

    async fn is_watched_elsewhere(&self, id: LogId, server: ServerId) -> StoreResult<bool> {
        self.has_other_subscriber(id, server).await
    }

    async fn subscribe(
        &self,
        server: ServerId,
        added: &[LogId],
        removed: &[LogId],
    ) -> StoreResult<()> {
        self.change_subscriptions(server, added, removed).await
    }
}
