from alveary import Agent

with Agent("researcher") as researcher:
    researcher.remember("staging-database", "Staging runs PostgreSQL 16 on port 5433.", tags=["infra"])
    researcher.close_session(capsule={"version": "1", "goal": "Upgrade staging", "next": "Try the restore"})

with Agent("builder") as builder:
    best = builder.search_memories("which port does the staging database use?")["items"][0]
    print(f"{best['value']} (noted by {best['author']})")

with Agent("researcher") as researcher:
    print("Next:", researcher.resume_session()["capsule"]["next"])
