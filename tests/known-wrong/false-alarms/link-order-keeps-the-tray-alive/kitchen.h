struct Tray {
    Tray() : cups(new int(0)) {}
    ~Tray()
    {
        delete cups;
        cups = nullptr;
    }
    int *cups;
};

struct Waiter {
    ~Waiter();
};

extern Tray tray;
