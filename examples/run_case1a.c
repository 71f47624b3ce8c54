/* Run case 1a at three thicknesses through libconvoy, and save the last result.
 *
 *   run_case1a case1a.yaml result.h5
 */
#include <convoy.h>

static convoy_status run_at(convoy_input *input, const char *thickness, const char *output,
                            convoy_error *error)
{
    const convoy_options options = {.scheduler = CONVOY_SCHEDULER_EVENT};
    convoy_result *result = NULL;
    convoy_status status = convoy_input_set(input, "thickness", thickness, error);
    if (status == CONVOY_OK)
        status = convoy_run(input, &options, &result, error);
    if (status == CONVOY_OK) {
        printf("%4s cm: reflection %.5f +- %.5f\n", thickness,
               convoy_result_number(result, "reflection"),
               convoy_result_number(result, "reflection_stderr"));
        status = convoy_result_save(result, output, error);
    }
    convoy_result_free(result);
    return status;
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fprintf(stderr, "usage: %s INPUT OUTPUT.h5\n", argv[0]);
        return CONVOY_BAD_INPUT;
    }
    const char *thicknesses[] = {"0.1", "1", "10"};
    convoy_input *input = NULL;
    convoy_error error;
    convoy_status status = convoy_input_read(argv[1], &input, &error);
    for (int i = 0; i < 3 && status == CONVOY_OK; i++)
        status = run_at(input, thicknesses[i], argv[2], &error);
    if (status != CONVOY_OK)
        fprintf(stderr, "%s\n", error.message);
    convoy_input_free(input);
    return (int)status;
}
