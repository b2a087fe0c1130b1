/* Puts together how an installed operator is started, from its container, its image and the flags.
 */
#include "installed/internal.h"

static void add_expanded(json_t *words, const json_t *texts, const json_t *variables)
{
    const json_t *text;
    EACH_ITEM (text, texts)
        if (json_is_string(text))
            json_array_append_new(
                words, variables ? expand_variables(json_string_value(text), variables, NULL)
                                 : json_copy((json_t *)text));
}

/* A container's command replaces the image's Entrypoint and its Cmd. Its args replace only Cmd. */
static bool choose_command(InstalledOperator *operator_, const json_t *container,
                           const json_t *image, const json_t *variables, const char *const *given,
                           Failure *failure)
{
    const json_t *command = dig(container, "command"), *args = dig(container, "args");
    json_t *words = operator_->pod.arguments = json_array();
    operator_->command = json_array();
    for (const char *const *word = given; word && *word; word++)
        json_array_append_new(operator_->command, json_string_nocheck(*word));
    bool is_images = !given && !json_array_size(command);
    if (!given)
        add_expanded(words, is_images ? dig(image, "Entrypoint") : command,
                     is_images ? NULL : variables);
    add_expanded(words, args, variables);
    if (is_images && !json_array_size(args))
        add_expanded(words, dig(image, "Cmd"), NULL);
    if (given)
        return true;
    if (!json_array_size(words) || (is_images && !image))
        return failed(failure, "the container %s names no command; give its image's after --",
                      text_at(container, "name"));
    json_array_append(operator_->command, json_array_get(words, 0));
    json_array_remove(words, 0);
    return true;
}

/* Outside an image, the container's PATH and HOME would name folders that are not there. */
static json_t *assignments_of(const json_t *variables, bool is_in_image)
{
    json_t *assignments = json_array(), *value;
    const char *name;
    json_object_foreach ((json_t *)variables, name, value) {
        if (same_text(name, "WATCH_NAMESPACE") ||
            (!is_in_image && (same_text(name, "PATH") || same_text(name, "HOME"))))
            continue;
        char *assignment = xprintf("%s=%s", name, json_string_value(value));
        json_array_append_new(assignments, json_string_nocheck(assignment));
        free(assignment);
    }
    return assignments;
}

static bool read_process(InstalledOperator *operator_, const Installation *installation,
                         const Overrides *overrides, const json_t *image, Failure *failure)
{
    const json_t *container = operators_container(installation->deployment), *assignment;
    json_t *variables = json_object(), *all = json_object();
    operator_->has_all_variables = add_variables(variables, installation, overrides->variables);
    EACH_ITEM (assignment, dig(image, "Env"))
        assign_variable(all, json_string_value(assignment));
    json_object_update(all, variables);
    operator_->variables = assignments_of(all, operator_->root != NULL);
    const char *folder = text_at(container, "workingDir");
    folder = *folder ? folder : text_at(image, "WorkingDir");
    operator_->pod.working_folder = *folder ? xstrdup(folder) : NULL;
    bool ok = choose_command(operator_, container, image, variables, overrides->command, failure);
    json_decref(all);
    json_decref(variables);
    return ok;
}

bool installed_operator_read(InstalledOperator *operator_, const Installation *installation,
                             const Overrides *overrides, Failure *failure)
{
    const json_t *deployment = installation->deployment;
    const json_t *container = operators_container(deployment);
    *operator_ = (InstalledOperator){.root = overrides->root ? xstrdup(overrides->root) : NULL,
                                     .pod = {xstrdup(name_of(deployment).namespace),
                                             .rules = rules_of(installation->objects, deployment),
                                             .webhooks = webhooks_of(installation)}};
    if (!container)
        return failed(failure, "the Deployment %s has no container", name_of(deployment).name);
    if (!add_volumes(&operator_->pod, installation, failure))
        return false;
    json_t *image = NULL;
    if (!overrides->root && !overrides->command) {
        operator_->root =
            image_pull(installation->image ? installation->image : text_at(container, "image"),
                       &image, failure);
        if (!operator_->root)
            return false;
    }
    bool ok = read_process(operator_, installation, overrides, image, failure);
    json_decref(image);
    return ok;
}

void installed_operator_free(InstalledOperator *operator_)
{
    json_decref(operator_->command);
    json_decref(operator_->variables);
    free(operator_->root);
    free(operator_->pod.namespace);
    free(operator_->pod.working_folder);
    json_decref(operator_->pod.arguments);
    json_decref(operator_->pod.folders);
    json_decref(operator_->pod.files);
    json_decref(operator_->pod.rules);
    json_decref(operator_->pod.webhooks);
}
