-- The tables through which push and pull reach the shards of the cluster `profiles`.
-- First run `cairn push --url SHARD --database cairn_shard --init` for every shard.
-- Then run these statements on each server that clients connect to.
CREATE DATABASE IF NOT EXISTS cairn;
CREATE TABLE IF NOT EXISTS cairn.frames AS cairn_shard.frames ENGINE = Distributed(profiles, cairn_shard, frames, id);
CREATE TABLE IF NOT EXISTS cairn.stacks AS cairn_shard.stacks ENGINE = Distributed(profiles, cairn_shard, stacks, id);
CREATE TABLE IF NOT EXISTS cairn.contexts AS cairn_shard.contexts ENGINE = Distributed(profiles, cairn_shard, contexts, id);
CREATE TABLE IF NOT EXISTS cairn.sums AS cairn_shard.sums ENGINE = Distributed(profiles, cairn_shard, sums, push);
CREATE VIEW IF NOT EXISTS cairn.schema_version AS SELECT version FROM cairn_shard.schema_version;
