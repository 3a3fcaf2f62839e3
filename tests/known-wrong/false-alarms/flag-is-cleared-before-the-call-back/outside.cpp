struct Stage;
Stage *build_stage();
void strike(Stage *stage);

int main()
{
    strike(build_stage());
}
