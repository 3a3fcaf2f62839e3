// rule: throwing-dealloc
// fails: crash
// verdict: plausible
// A stage stops its player, which calls back to remove the scenery. That throws while the show is on, so the stage
// clears the flag first. The bug clears it afterwards.
struct StillShowing {};
struct Stage;

struct Player {
    virtual void stop() = 0;
};

struct Stage {
    ~Stage() { end_show(); }
    void end_show()
    {
        if (!is_showing)
            return;
#ifdef FIXED
        is_showing = false;
        player->stop();
#else
        player->stop(); // HERE
        is_showing = false;
#endif
    }
    void start(Player *first)
    {
        player = first;
        is_showing = true;
    }
    void remove_scenery()
    {
        if (is_showing)
            throw StillShowing();
    }
    Player *player = nullptr;
    bool is_showing = false;
};

struct Juggler : Player {
    void stop() override { stage->remove_scenery(); }
    Stage *stage = nullptr;
};

Stage *build_stage()
{
    Stage *stage = new Stage;
    Juggler *juggler = new Juggler;
    juggler->stage = stage;
    stage->start(juggler);
    return stage;
}

void strike(Stage *stage)
{
    delete stage;
}
