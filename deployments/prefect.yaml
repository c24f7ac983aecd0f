# The deployments, for `siteproof serve` and for `prefect deploy --all --prefect-file deployments/prefect.yaml`.
# Settings and secrets come from the environment of the process that runs the flows: none belongs here.
name: siteproof

build:
  # Reads the SITEPROOF_*_CRON settings and SITEPROOF_TIMEZONE, and looks whether there is a site index.
  - siteproof.flows.deployments.timetable:
      id: timetable

# The flows are imported from the installed package, so there is no code to pull.
pull:
  - prefect.deployments.steps.set_working_directory:
      directory: .

definitions:
  work_pool: &work_pool # `serve` runs the flows itself and ignores this
    name: siteproof
    job_variables:
      env:
        PYTHONSAFEPATH: "1" # the worker's folder stays off the import path
  never_overlapping: &never_overlapping
    limit: 1
    collision_strategy: CANCEL_NEW

deployments:
  - name: jobs
    description: Enrich one list. Each job of the jobs API is a run of this deployment.
    entrypoint: siteproof.flows.enrich.enrich_list
    work_pool: *work_pool

  - name: nightly
    description: Enrich the new and changed lists in the inbox folder.
    entrypoint: siteproof.flows.scheduled.enrich_inbox
    work_pool: *work_pool
    concurrency_limit: *never_overlapping
    schedules:
      - slug: nightly
        cron: "{{ timetable.inbox_cron }}"
        timezone: "{{ timetable.timezone }}"

  - name: weekly
    description: Look again at each list that holds expired results.
    entrypoint: siteproof.flows.scheduled.recheck_expired
    work_pool: *work_pool
    concurrency_limit: *never_overlapping
    schedules:
      - slug: weekly
        cron: "{{ timetable.recheck_cron }}"
        timezone: "{{ timetable.timezone }}"

  - name: monthly
    description: Refresh the data sets that are already on this machine.
    entrypoint: siteproof.flows.sync.sync_sources
    work_pool: *work_pool
    concurrency_limit: *never_overlapping
    schedules:
      - slug: monthly
        cron: "{{ timetable.sync_cron }}"
        timezone: "{{ timetable.timezone }}"

  - name: retention
    description: Erase what is past the retention limit. The schedule is on only if SITEPROOF_PURGE_CRON is set.
    entrypoint: siteproof.flows.scheduled.purge_expired
    work_pool: *work_pool
    concurrency_limit: *never_overlapping
    schedules:
      - slug: retention
        cron: "{{ timetable.purge_cron }}"
        timezone: "{{ timetable.timezone }}"
        active: "{{ timetable.purges }}"

  - name: upkeep
    description: Renew the oldest part of the site index and add new names. The schedule is on only if an index exists.
    entrypoint: siteproof.flows.index.renew_index
    work_pool: *work_pool
    concurrency_limit: *never_overlapping
    schedules:
      - slug: upkeep
        cron: "{{ timetable.index_cron }}"
        timezone: "{{ timetable.timezone }}"
        active: "{{ timetable.has_index }}"

  - name: on-demand
    description: Write a factual brief on one site.
    entrypoint: siteproof.flows.audit.audit_site
    work_pool: *work_pool
